#include "warpline/cuda/hints.h"

#include "warpline/cuda/errors.h"

namespace warpline::cuda {
namespace {

bool is_valid_hint(cudaLaunchAttributeID id, const cudaLaunchAttributeValue& value) {
  const cudaAccessPolicyWindow& window = value.accessPolicyWindow;
  switch (id) {
    case cudaLaunchAttributeAccessPolicyWindow:
      return window.hitRatio >= 0 && window.hitRatio <= 1 && window.hitProp <= cudaAccessPropertyPersisting &&
             window.missProp <= cudaAccessPropertyStreaming;
    case cudaLaunchAttributeSynchronizationPolicy:
      return value.syncPolicy >= cudaSyncPolicyAuto && value.syncPolicy <= cudaSyncPolicyBlockingSync;
    case cudaLaunchAttributeMemSyncDomain:
      return value.memSyncDomain <= cudaLaunchMemSyncDomainRemote;
    case cudaLaunchAttributePreferredSharedMemoryCarveout:
      return value.sharedMemCarveout <= cudaSharedmemCarveoutMaxShared;
    case cudaLaunchAttributeClusterDimension:
    case cudaLaunchAttributePreferredClusterDimension:
    case cudaLaunchAttributeClusterSchedulingPolicyPreference:
    case cudaLaunchAttributeProgrammaticStreamSerialization:
    case cudaLaunchAttributeMemSyncDomainMap:
    case cudaLaunchAttributeNvlinkUtilCentricScheduling:
      return true;
    default:
      return false;
  }
}

}  // namespace

void keep_attribute(driver::Hints& hints, cudaLaunchAttributeID id, const cudaLaunchAttributeValue& value) {
  require(is_valid_hint(id, value));
  keep_hint(hints, id, value);
}

cudaLaunchAttributeValue attribute(const driver::Hints& hints, cudaLaunchAttributeID id) {
  cudaLaunchAttributeValue unset{};
  if (id == cudaLaunchAttributeSynchronizationPolicy) unset.syncPolicy = cudaSyncPolicyAuto;
  require(is_valid_hint(id, unset));
  return hint(hints, id, unset);
}

}  // namespace warpline::cuda
