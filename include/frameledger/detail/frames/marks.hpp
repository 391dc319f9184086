// Scoped forms of the marks, for any recorder: `frameledger::FrameScope frame(recorder);`
#pragma once

namespace frameledger {

#define FRAMELEDGER_SCOPED_MARK(Name, begin, end)                   \
  template <class Recorder>                                         \
  class [[nodiscard]] Name {                                        \
   public:                                                          \
    explicit Name(Recorder& of) noexcept : of_(of) { of_.begin(); } \
    Name(const Name&) = delete;                                     \
    void operator=(const Name&) = delete;                           \
    ~Name() { of_.end(); }                                          \
                                                                    \
   private:                                                         \
    Recorder& of_;                                                  \
  }

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
/// A scope always ends, so this is the nested form: only the outermost makes a row.
FRAMELEDGER_SCOPED_MARK(FrameScope, begin_nested_frame, end_nested_frame);
FRAMELEDGER_SCOPED_MARK(TextureScope, begin_texture, end_texture);
FRAMELEDGER_SCOPED_MARK(SleepScope, begin_sleep, end_sleep);
// NOLINTEND(bugprone-macro-parentheses)

#undef FRAMELEDGER_SCOPED_MARK

}  // namespace frameledger
