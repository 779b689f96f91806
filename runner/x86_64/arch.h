/* All that is particular to x86-64 or to pages of 4 KiB. Other folders include only this header. */
#ifndef DUET_RUNNER_X86_64_ARCH_H
#define DUET_RUNNER_X86_64_ARCH_H

#include "runner/x86_64/access.h"
#include "runner/x86_64/counter.h"
#include "runner/x86_64/cpu.h"
#include "runner/x86_64/layout.h"
#include "runner/x86_64/scan.h"
#include "runner/x86_64/syscalls.h"
#include "runner/x86_64/translate.h"

#endif
