// The host's own names, which the C++ snippets of the docs use without declaring them.
#pragma once

#define VULKAN_HPP_NO_SMART_HANDLE
#define VULKAN_HPP_NO_SPACESHIP_OPERATOR
#define VULKAN_HPP_NO_STRUCT_SETTERS
#define VULKAN_HPP_NO_TO_STRING

#include <volk.h>

#include <frameledger/vulkan/hooks.hpp>
#include <frameledger/vulkan/profiler.hpp>

#include "any_host.hpp"

extern frameledger::vulkan::Timer<> timer;
extern frameledger::vulkan::Hooks<decltype(recorder)> hooks;

extern frameledger::vulkan::Profiler<> profiler;

extern VolkDeviceTable table;
extern VkInstance instance;
extern VkPhysicalDevice gpu;
extern uint32_t queue_family;
extern VkDevice device;
extern VkQueue queue;
extern VkCommandBuffer commands;
extern VkFence fence;
extern VkPhysicalDeviceProperties properties;
extern VkQueueFamilyProperties family;

void submit_and_present();
