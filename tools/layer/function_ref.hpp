// Until C++26 has std::function_ref.
#pragma once

namespace frameledger::layer {

template <class Signature>
class FunctionRef;

/// The function must outlive it.
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class Function>
  FunctionRef(const Function& function) noexcept  // NOLINT(google-explicit-constructor)
      : function_(&function), call_([](const void* erased, Args... arguments) {
          return (*static_cast<const Function*>(erased))(arguments...);
        }) {}

  Result operator()(Args... arguments) const { return call_(function_, arguments...); }

 private:
  const void* function_;
  Result (*call_)(const void*, Args...);
};

}  // namespace frameledger::layer
