// Makes the library take its branches for MSVC. What needs to know of GCC is included first.
#pragma once

#include <bits/stdc++.h>
#include <fmt/format.h>
#include <intrin.h>

#include "support/catch.hpp"

#undef __GNUC__
#undef __forceinline
#define __forceinline inline
