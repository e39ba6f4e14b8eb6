// Waiting for streams, making them wait, and their settings.
#include "warpline/cuda/handles.h"
#include "warpline/cuda/hints.h"
#include "warpline/cuda/runtime.h"
#include "warpline/driver/captures.h"

using namespace warpline::cuda;
using namespace warpline::driver;

namespace {

cudaError_t with_stream(cudaStream_t stream, const std::function<void(Streams&, StreamId)>& body) {
  return inquire([&](Device& device) { body(device.streams(), stream_of(device, stream)); });
}

/// An external record or wait becomes a node of the graph that is being captured.
void capture_as_node(Device& device, StreamId stream, EventId event, Operation operation) {
  require(device.streams().exists(event), cudaErrorInvalidResourceHandle);
  require(device.captures().includes(stream), cudaErrorIllegalState);
  device.streams().submit(stream, std::move(operation));
}

}  // namespace

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call([&](Device& device) { device.streams().synchronize(stream_of(device, stream)); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return ask_if_ready([&](Device& device) { return device.streams().is_idle(stream_of(device, stream)); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return call([&](Device& device) {
    if (flags == cudaEventWaitDefault) return device.streams().make_wait(stream_of(device, stream), event_of(event));
    require(flags == cudaEventWaitExternal);
    capture_as_node(device, stream_of(device, stream), event_of(event), WaitEvent{event_of(event)});
  });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return call([&](Device& device) {
    if (flags == cudaEventRecordDefault) return device.streams().record(event_of(event), stream_of(device, stream));
    require(flags == cudaEventRecordExternal);
    capture_as_node(device, stream_of(device, stream), event_of(event), RecordEvent{event_of(event)});
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return with_stream(stream, [&](Streams& streams, StreamId id) {
    out(flags) = streams.is_blocking(id) ? cudaStreamDefault : cudaStreamNonBlocking;
  });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* number) {
  return with_stream(stream, [&](Streams&, StreamId id) { out(number) = static_cast<std::uint32_t>(id); });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return with_stream(stream, [&](Streams& streams, StreamId id) { out(priority) = streams.priority(id); });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* ordinal) {
  return with_stream(stream, [&](Streams&, StreamId) { out(ordinal) = 0; });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID which, const cudaStreamAttrValue* value) {
  return with_stream(stream, [&](Streams& streams, StreamId id) {
    if (which == cudaLaunchAttributePriority) return streams.set_priority(id, out(value).priority);
    keep_attribute(streams.hints(id), which, out(value));
  });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID which, cudaStreamAttrValue* value) {
  return with_stream(stream, [&](Streams& streams, StreamId id) {
    if (which == cudaLaunchAttributePriority) {
      out(value).priority = streams.priority(id);
    } else {
      out(value) = attribute(streams.hints(id), which);
    }
  });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t target, cudaStream_t source) {
  return inquire([&](Device& device) {
    const StreamId from = stream_of(device, source);
    const StreamId to = stream_of(device, target);
    device.streams().set_priority(to, device.streams().priority(from));
    device.streams().hints(to) = device.streams().hints(from);
  });
}
