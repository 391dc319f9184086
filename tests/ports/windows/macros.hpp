// All that <windows.h> defines for a host that does not turn any of it off.
#pragma once

// MSVC's standard library survives these macros. GCC's does not, and so defines NOMINMAX itself.
#include <bits/stdc++.h>
#include <windows.h>

#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define small char  // from Microsoft's rpcndr.h
