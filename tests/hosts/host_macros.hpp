// The headers of Qt and Xlib, in the order that Qt asks for, and the like of Unreal's assertions.
#pragma once

// clang-format off
#include <QObject>
#include <X11/Xlib.h>
#include <X11/Xutil.h>
// clang-format on

// NOLINTBEGIN(readability-identifier-naming): they are Unreal's names
#define check(condition) \
  { static_cast<void>(condition); }
#define verify(condition) \
  { static_cast<void>(condition); }
#define ensure(condition) (!!(condition))
// NOLINTEND(readability-identifier-naming)
