// Names the unlabelled passes of one queue, frame after frame.
//
// A pass is named for its shape. Passes of one shape are twins: they are numbered, and each is
// known again by its image and its first pipeline, wherever it stands in the frame.
#pragma once

#include <unordered_map>
#include <vector>

#include "layer/gpu/frame_work.hpp"

namespace frameledger::layer {

class PassNames {
 public:
  /// Gives a label to the event that begins each of the frame's unlabelled passes. That is 0 once
  /// `labels` is full.
  void assign(FrameWork& work, PassLabels& labels, const Targets& targets);

 private:
  struct Twin {
    LabelId label = 0;
    VkPipeline pipeline = VK_NULL_HANDLE;
    std::vector<TargetId> targets;  ///< a few, for a pass with an image for each frame in flight
    std::uint64_t seen_in_frame = 0;

    bool drew_to(TargetId target) const;
  };
  using Twins = std::vector<Twin>;

  struct Unnamed {
    const UnlabelledPass* pass;
    Twins* twins;
    LabelId* label;
  };

  template <class Matches>
  void name_where(Matches matches);
  void name_as(Twin& twin, const Unnamed& unnamed) const;
  void add_twins(PassLabels& labels);

  std::unordered_map<PassShape, Twins, PassShape::Hash> shapes_;
  std::vector<Unnamed> unnamed_;
  std::uint64_t frame_ = 0;
};

}  // namespace frameledger::layer
