// The host's own names, which the C++ snippets of the docs use without declaring them.
#pragma once

#define VULKAN_HPP_NO_SMART_HANDLE
#define VULKAN_HPP_NO_SPACESHIP_OPERATOR
#define VULKAN_HPP_NO_STRUCT_SETTERS
#define VULKAN_HPP_NO_TO_STRING

#include <volk.h>

#include <frameledger/vulkan/hooks.hpp>
#include <frameledger/vulkan/timestamps.hpp>

#include "any_host.hpp"

extern frameledger::vulkan::Timer<> timer;
extern frameledger::vulkan::Hooks<decltype(recorder)> hooks;

extern VolkDeviceTable table;
extern VkDevice device;
extern VkQueue queue;
extern VkCommandBuffer commands;
extern VkFence fence;
extern VkPhysicalDeviceProperties properties;
extern VkQueueFamilyProperties family;
