#include "cluster/demangle.h"

#include "tests/suite.h"

TEST(a_cxx_symbol_becomes_its_qualified_name)
{
    EXPECT_TEXT(demangle("plain_c"), "plain_c");
    EXPECT_TEXT(demangle("_Znot mangled"), "_Znot mangled");
    EXPECT_TEXT(demangle("_ZNK12_GLOBAL__N_16Ledger4sizeEv"), "Ledger::size");
    EXPECT_TEXT(demangle("_ZSt3maxIiERKT_S2_S2_"), "std::max");
    EXPECT_TEXT(demangle("_ZNSt6vectorIiSaIiEEixEm"), "std::vector::operator[]");
    EXPECT_TEXT(demangle("_ZNK1AltERKS_"), "A::operator<");
    EXPECT_TEXT(demangle("_ZdlPv"), "operator delete");
    EXPECT_TEXT(demangle("_ZZ1fvENKUlvE_clEv"), "f::{lambda#1}::operator()");
}
