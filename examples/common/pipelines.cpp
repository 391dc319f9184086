#include "pipelines.hpp"

namespace example {
namespace {

class Shader {
 public:
  Shader(const Device& device, Spirv code)
      : module_(device.create(
            device.vk.vkCreateShaderModule, device.vk.vkDestroyShaderModule,
            VkShaderModuleCreateInfo{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = code.size_bytes(),
                                     .pCode = code.data()})) {}

  VkPipelineShaderStageCreateInfo as(VkShaderStageFlagBits stage) const {
    return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = stage,
            .module = module_,
            .pName = "main"};
  }

 private:
  Owned<VkShaderModule> module_;
};

void write_descriptor(const Device& device, VkDescriptorSet set, uint32_t number,
                      const Binding& binding) {
  const VkDescriptorBufferInfo buffer{binding.buffer, 0, VK_WHOLE_SIZE};
  const VkDescriptorImageInfo image{VK_NULL_HANDLE, binding.image, VK_IMAGE_LAYOUT_GENERAL};
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = set,
                                   .dstBinding = number,
                                   .descriptorCount = 1,
                                   .descriptorType = binding.type,
                                   .pImageInfo = &image,
                                   .pBufferInfo = &buffer};
  device.vk.vkUpdateDescriptorSets(device.handle, 1, &write, 0, nullptr);
}

}  // namespace

Bindings::Bindings(const Device& device, const std::vector<Binding>& bindings) {
  const auto& vk = device.vk;
  const auto count = uint32_t(bindings.size());
  std::vector<VkDescriptorSetLayoutBinding> entries(count);
  std::vector<VkDescriptorPoolSize> sizes(count);
  for (uint32_t i = 0; i < count; ++i) {
    entries[i] = {i, bindings[i].type, 1, VK_SHADER_STAGE_ALL};
    sizes[i] = {bindings[i].type, 1};
  }
  set_layout = device.create(
      vk.vkCreateDescriptorSetLayout, vk.vkDestroyDescriptorSetLayout,
      VkDescriptorSetLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                      .bindingCount = count,
                                      .pBindings = entries.data()});
  const VkPushConstantRange constants{VK_SHADER_STAGE_ALL, 0, 128};
  layout = device.create(
      vk.vkCreatePipelineLayout, vk.vkDestroyPipelineLayout,
      VkPipelineLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                 .setLayoutCount = 1,
                                 .pSetLayouts = set_layout.address(),
                                 .pushConstantRangeCount = 1,
                                 .pPushConstantRanges = &constants});
  if (count == 0) return;

  pool = device.create(
      vk.vkCreateDescriptorPool, vk.vkDestroyDescriptorPool,
      VkDescriptorPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                 .maxSets = 1,
                                 .poolSizeCount = count,
                                 .pPoolSizes = sizes.data()});
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = pool,
                                         .descriptorSetCount = 1,
                                         .pSetLayouts = set_layout.address()};
  check(vk.vkAllocateDescriptorSets(device.handle, &info, &set));
  for (uint32_t i = 0; i < count; ++i) write_descriptor(device, set, i, bindings[i]);
}

Owned<VkPipeline> create_compute_pipeline(const Device& device, VkPipelineLayout layout,
                                          Spirv shader) {
  const Shader compute(device, shader);
  const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .stage = compute.as(VK_SHADER_STAGE_COMPUTE_BIT),
                                         .layout = layout};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(device.vk.vkCreateComputePipelines(device.handle, {}, 1, &info, nullptr, &pipeline));
  return {device.handle, pipeline, device.vk.vkDestroyPipeline};
}

Owned<VkPipeline> create_graphics_pipeline(const Device& device, VkPipelineLayout layout,
                                           const GraphicsPipelineOptions& options) {
  const Shader vertex(device, options.vertex);
  std::vector stages = {vertex.as(VK_SHADER_STAGE_VERTEX_BIT)};
  std::optional<Shader> fragment;
  if (!options.fragment.empty()) {
    stages.push_back(fragment.emplace(device, options.fragment).as(VK_SHADER_STAGE_FRAGMENT_BIT));
  }
  const uint32_t color_count = options.color_format != VK_FORMAT_UNDEFINED;
  const VkBool32 has_depth = options.depth_format != VK_FORMAT_UNDEFINED;

  const VkPipelineRenderingCreateInfo rendering{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
      .viewMask = options.view_mask,
      .colorAttachmentCount = color_count,
      .pColorAttachmentFormats = &options.color_format,
      .depthAttachmentFormat = options.depth_format};
  const VkPipelineVertexInputStateCreateInfo input{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkPipelineViewportStateCreateInfo viewport{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      .viewportCount = 1,
      .scissorCount = 1};
  const VkPipelineRasterizationStateCreateInfo rasterization{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo multisample{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkPipelineDepthStencilStateCreateInfo depth{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      .depthTestEnable = has_depth,
      .depthWriteEnable = has_depth,
      .depthCompareOp = VK_COMPARE_OP_LESS};
  const VkPipelineColorBlendAttachmentState opaque{
      .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                        VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT};
  const VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = color_count,
      .pAttachments = &opaque};
  const VkDynamicState states[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
  const VkPipelineDynamicStateCreateInfo dynamic{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
      .dynamicStateCount = 2,
      .pDynamicStates = states};
  const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .pNext = &rendering,
                                          .stageCount = uint32_t(stages.size()),
                                          .pStages = stages.data(),
                                          .pVertexInputState = &input,
                                          .pInputAssemblyState = &assembly,
                                          .pViewportState = &viewport,
                                          .pRasterizationState = &rasterization,
                                          .pMultisampleState = &multisample,
                                          .pDepthStencilState = &depth,
                                          .pColorBlendState = &blend,
                                          .pDynamicState = &dynamic,
                                          .layout = layout};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(device.vk.vkCreateGraphicsPipelines(device.handle, {}, 1, &info, nullptr, &pipeline));
  return {device.handle, pipeline, device.vk.vkDestroyPipeline};
}

}  // namespace example
