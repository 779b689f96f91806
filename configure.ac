AC_INIT([duet], [0.1.0])
AC_CONFIG_SRCDIR([cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-pax -Wall])
AM_SILENT_RULES([yes])

AS_CASE([$host], [x86_64-*-linux-gnu], [],
        [AC_MSG_ERROR([duet runs on x86-64 Linux with glibc, and this is $host])])

AC_PROG_CC
: "${AR_FLAGS=cr}" "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AM_PROG_AR
AC_PROG_RANLIB
AC_CHECK_PROG([HELP2MAN], [help2man], [help2man])
AS_IF([test -z "$HELP2MAN"], [AC_MSG_ERROR([help2man is missing. Install it for the man pages])])

PKG_CHECK_MODULES([DRIVER], [glib-2.0 >= 2.74 libcjson libdw libelf libxxhash])
AC_CHECK_LIB([glpk], [glp_intopt], [DRIVER_LIBS="$DRIVER_LIBS -lglpk"],
             [AC_MSG_ERROR([GLPK is missing. Install libglpk-dev])])
AC_CHECK_LIB([stdc++], [__cxa_demangle], [DRIVER_LIBS="$DRIVER_LIBS -lstdc++"],
             [AC_MSG_ERROR([libstdc++ is missing. Install g++])])
PKG_CHECK_MODULES([WORKER], [libunwind libseccomp libxxhash])
AC_CHECK_LIB([Zydis], [ZydisEncoderEncodeInstruction], [WORKER_LIBS="$WORKER_LIBS -lZydis"],
             [AC_MSG_ERROR([Zydis 4 is missing. Install libzydis-dev])])
PKG_CHECK_MODULES([CUNIT], [cunit], [],
                  [AC_MSG_WARN([CUnit is missing, so make check will not build])])

dnl libclang has no pkg-config file. Debian keeps each version under /usr/lib/llvm-N.
AC_ARG_WITH([llvm], [AS_HELP_STRING([--with-llvm=DIR], [the prefix of libclang])], [], [
    for dir in /usr /usr/lib/llvm-*; do
        test -f "$dir/include/clang-c/Index.h" && with_llvm=$dir
    done])
AS_IF([test ! -f "$with_llvm/include/clang-c/Index.h"],
      [AC_MSG_ERROR([libclang is missing. Install libclang-dev, or give --with-llvm=DIR])])
AC_SUBST([CLANG_CFLAGS], ["-isystem $with_llvm/include"])
AC_SUBST([CLANG_LIBS], ["-L$with_llvm/lib -Wl,-rpath,$with_llvm/lib -lclang"])

dnl Warnings in other projects' headers are not ours to fix.
DRIVER_CFLAGS=`echo " $DRIVER_CFLAGS" | sed 's/ -I/ -isystem /g'`

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
