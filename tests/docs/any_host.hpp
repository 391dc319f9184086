// The host's own names that need no graphics API, which C++ snippets use without declaring them.
#pragma once

#include <chrono>
#include <cstdio>
#include <frameledger/control.hpp>
#include <frameledger/flight.hpp>
#include <frameledger/gpu/spans.hpp>
#include <frameledger/live.hpp>
#include <frameledger/scopes.hpp>
#include <thread>

extern frameledger::GpuRecorder<frameledger::DefaultClock, 8192, frameledger::Scopes<>,
                                frameledger::Flight<>, frameledger::Live<>>
    recorder;
extern frameledger::Log dev_log;
extern const char* build_id;
extern unsigned slot;

bool playing();
void upload();
void draw();
void draw_shadows();
void simulate();
void show_text(std::string_view text);
