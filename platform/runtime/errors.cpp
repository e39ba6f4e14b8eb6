#include "warpline/runtime/errors.h"

namespace warpline::runtime {

// Each comment is what follows "cudaError" in the name of the number.
Code code_of(driver::Status status) {
  using driver::Status;
  switch (status) {
    case Status::invalid_value:
      return kInvalidValue;
    case Status::invalid_handle:
      return kInvalidHandle;
    case Status::invalid_shape:
      return 9;  // InvalidConfiguration
    case Status::out_of_memory:
      return kOutOfMemory;
    case Status::out_of_registers:
      return 701;  // LaunchOutOfResources
    case Status::already_pinned:
      return 712;  // HostMemoryAlreadyRegistered
    case Status::not_pinned:
      return 713;  // HostMemoryNotRegistered
    case Status::illegal_state:
      return 401;  // IllegalState
    case Status::not_supported:
      return kNotSupported;
    case Status::too_large_to_cooperate:
      return 720;  // CooperativeLaunchTooLarge
    case Status::capture_unsupported:
      return 900;  // StreamCaptureUnsupported
    case Status::capture_invalidated:
      return 901;  // StreamCaptureInvalidated
    case Status::capture_merge:
      return 902;  // StreamCaptureMerge
    case Status::capture_unmatched:
      return 903;  // StreamCaptureUnmatched
    case Status::capture_unjoined:
      return 904;  // StreamCaptureUnjoined
    case Status::capture_isolation:
      return 905;  // StreamCaptureIsolation
    case Status::capture_implicit:
      return 906;  // StreamCaptureImplicit
    case Status::capture_wrong_thread:
      return 908;  // StreamCaptureWrongThread
    case Status::captured_event:
      return 907;  // CapturedEvent
    case Status::bad_code:
      return kBadCode;
    case Status::illegal_address:
    case Status::stack_overflow:
      return 700;  // IllegalAddress
    case Status::misaligned_address:
      return kMisalignedAddress;
    case Status::trap:
      return 719;  // LaunchFailure
    case Status::assertion:
      return 710;  // Assert
    case Status::deadlock:
    case Status::spin:
    case Status::cycle_bound:
      return 702;  // LaunchTimeout
    case Status::internal:
      break;
  }
  return kUnknown;
}

}  // namespace warpline::runtime
