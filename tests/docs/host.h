/* The host's own names, which the C snippets of the docs use without declaring them. */
#ifndef DOCS_HOST_H
#define DOCS_HOST_H

#include <volk.h>
/* volk.h comes first. */
#include <frameledger/frameledger.h>
#include <stdio.h>

extern VkInstance instance;
extern VkPhysicalDevice gpu;
extern uint32_t queue_family;
extern VkDevice device;
extern VkCommandBuffer commands;
extern VkPhysicalDeviceProperties properties;
extern VkQueueFamilyProperties family;
extern const char* build_id;
extern unsigned slot;

bool playing(void);
void upload(void);
void draw(void);
void draw_shadows(void);
void submit_and_present(void);
void mix_audio(void);
void show_text(const char* text);

#endif
