// The host's own names, which the C++ snippets of the docs use without declaring them.
#pragma once

#define VULKAN_HPP_NO_SMART_HANDLE
#define VULKAN_HPP_NO_SPACESHIP_OPERATOR
#define VULKAN_HPP_NO_STRUCT_SETTERS
#define VULKAN_HPP_NO_TO_STRING

#include <volk.h>

#include <chrono>
#include <cstdio>
#include <frameledger/control.hpp>
#include <frameledger/flight.hpp>
#include <frameledger/live.hpp>
#include <frameledger/scopes.hpp>
#include <frameledger/vulkan/hooks.hpp>
#include <frameledger/vulkan/timestamps.hpp>
#include <thread>

extern frameledger::GpuRecorder<frameledger::DefaultClock, 8192, frameledger::Scopes<>,
                                frameledger::Flight<>, frameledger::Live<>>
    recorder;
extern frameledger::vulkan::Timer<> timer;
extern frameledger::vulkan::Hooks<decltype(recorder)> hooks;
extern frameledger::Log dev_log;

extern VolkDeviceTable table;
extern VkDevice device;
extern VkQueue queue;
extern VkCommandBuffer commands;
extern VkFence fence;
extern VkPhysicalDeviceProperties properties;
extern VkQueueFamilyProperties family;
extern const char* build_id;
extern unsigned slot;

bool playing();
void upload();
void draw();
void draw_shadows();
void simulate();
void show_text(std::string_view text);
