// Pinned, mapped, registered and managed memory.
#include <sys/mman.h>

#include "ordering.h"

constexpr size_t kPage = 4096;
constexpr cudaMemLocation kGpu{cudaMemLocationTypeDevice, 0}, kHost{cudaMemLocationTypeHost, 0};

struct Link {
  Link* next;
  int value;
};

__global__ void double_each(Link* link) {
  for (; link != nullptr; link = link->next) link->value *= 2;
}

cudaPointerAttributes attributes_of(const void* pointer) {
  cudaPointerAttributes attributes{};
  EXPECT_OK(cudaPointerGetAttributes(&attributes, pointer));
  return attributes;
}

int range_attribute(cudaMemRangeAttribute attribute, const void* first, size_t bytes) {
  int value = 99;
  EXPECT_OK(cudaMemRangeGetAttribute(&value, sizeof value, attribute, first, bytes));
  return value;
}

void pinned() {
  int *host = nullptr, *mapped = nullptr, local = 0;
  unsigned flags = 0;
  EXPECT_STATUS(cudaHostAlloc(&host, 8, 8), cudaErrorInvalidValue);
  EXPECT_OK(cudaHostAlloc(&host, 8, cudaHostAllocPortable));
  EXPECT_OK(cudaHostGetFlags(&flags, host + 1));
  EXPECT(flags == (cudaHostAllocPortable | cudaHostAllocMapped));
  EXPECT_STATUS(cudaHostGetFlags(&flags, &local), cudaErrorInvalidValue);
  EXPECT_OK(cudaHostGetDevicePointer(&mapped, host + 1, 0));
  EXPECT(mapped == host + 1 && attributes_of(host).type == cudaMemoryTypeHost);
  host[1] = 4;
  append<<<1, 1>>>(mapped, 2, kLong);
  EXPECT_OK(cudaMemcpyAsync(host, host + 1, 4, cudaMemcpyHostToHost));
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT(host[0] == 42);
  EXPECT_STATUS(cudaHostRegister(host, 8, 0), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaHostUnregister(host), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaFree(host), cudaErrorInvalidValue);
  EXPECT_OK(cudaFreeHost(host));
  EXPECT_STATUS(cudaFreeHost(host), cudaErrorInvalidValue);
}

/// Even an Async copy between two places on the host has finished when it returns, in its stream's order.
void within_the_host() {
  int *pinned = nullptr, pageable = 0;
  EXPECT_OK(cudaMallocHost(&pinned, 2 * sizeof(int)));
  pinned[0] = pinned[1] = 0;
  const cudaStream_t blocking = new_stream(cudaStreamDefault);
  append<<<1, 1, 0, blocking>>>(pinned, 1, kLong);
  EXPECT_OK(cudaMemcpyAsync(pinned + 1, pinned, sizeof(int), cudaMemcpyHostToHost, blocking));
  EXPECT(pinned[1] == 1);
  append<<<1, 1, 0, cudaStreamLegacy>>>(pinned, 2, kLong);
  EXPECT_OK(cudaMemcpyAsync(&pageable, pinned, sizeof(int), cudaMemcpyHostToHost, blocking));
  EXPECT(pageable == 12);
}

void registered() {
  auto* own = static_cast<int*>(mmap(nullptr, 3 * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  int* mapped = nullptr;
  EXPECT_STATUS(cudaHostGetDevicePointer(&mapped, own, 0), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaHostRegister(own, 0, 0), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaHostRegister(own, kPage, 16), cudaErrorInvalidValue);
  EXPECT_OK(cudaHostRegister(own, 2 * kPage, cudaHostRegisterMapped));
  EXPECT_STATUS(cudaHostRegister(own + 1024, 2 * kPage, 0), cudaErrorHostMemoryAlreadyRegistered);
  EXPECT_OK(cudaHostGetDevicePointer(&mapped, own + 1500, 0));
  append<<<1, 1>>>(mapped, 7);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT(own[1500] == 7);
  EXPECT_STATUS(cudaFreeHost(own), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaHostUnregister(own + 1), cudaErrorInvalidValue);
  EXPECT_OK(cudaHostUnregister(own));
  EXPECT_STATUS(cudaHostUnregister(own), cudaErrorHostMemoryNotRegistered);
  mprotect(own, kPage, PROT_READ);
  EXPECT_STATUS(cudaHostRegister(own, kPage, 0), cudaErrorInvalidValue);
  EXPECT_OK(cudaHostRegister(own, kPage, cudaHostRegisterReadOnly));
  EXPECT_OK(cudaHostUnregister(own));
  munmap(own, 3 * kPage);
  EXPECT_STATUS(cudaHostRegister(reinterpret_cast<void*>(16 * kPage), kPage, 0), cudaErrorInvalidValue);
}

void managed() {
  Link* links = nullptr;
  EXPECT_STATUS(cudaMallocManaged(&links, 8, cudaMemAttachSingle), cudaErrorInvalidValue);
  EXPECT_OK(cudaMallocManaged(&links, 0));
  EXPECT_OK(cudaMallocManaged(&links, 3 * sizeof(Link)));
  const cudaPointerAttributes attributes = attributes_of(links + 1);
  EXPECT(attributes.type == cudaMemoryTypeManaged && attributes.devicePointer == links + 1 &&
         attributes.hostPointer == links + 1);
  links[0] = {links + 2, 1};
  links[1] = {nullptr, 5};
  links[2] = {nullptr, 3};
  double_each<<<1, 1>>>(links);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT(links[0].value == 2 && links[1].value == 5 && links[2].value == 6);

  int* const number = new_number();
  append<<<1, 1>>>(number, 9, kLong);
  EXPECT_OK(cudaMemcpy(&links[1].value, number, sizeof(int), cudaMemcpyDeviceToHost));
  EXPECT(links[1].value == 9);

  const cudaStream_t stream = new_stream();
  EXPECT_OK(cudaStreamAttachMemAsync(stream, links));
  EXPECT_STATUS(cudaStreamAttachMemAsync(nullptr, links), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaStreamAttachMemAsync(stream, links, 4), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaStreamAttachMemAsync(stream, number), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMemPrefetchAsync(number, 4, kGpu, 0, stream), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaFreeAsync(links, stream), cudaErrorNotSupported);
  EXPECT_STATUS(cudaFreeHost(links), cudaErrorInvalidValue);
  EXPECT_OK(cudaFree(links));
  EXPECT_STATUS(cudaFree(links), cudaErrorInvalidValue);
}

void advice() {
  constexpr size_t kHalf = 2 << 20;
  char* bytes = nullptr;
  EXPECT_OK(cudaMallocManaged(&bytes, 2 * kHalf));
  EXPECT(range_attribute(cudaMemRangeAttributeLastPrefetchLocation, bytes, kHalf) == cudaInvalidDeviceId);
  EXPECT_OK(cudaMemAdvise(bytes, kHalf, cudaMemAdviseSetReadMostly, kGpu));
  EXPECT_OK(cudaMemAdvise(bytes + kHalf, kHalf, cudaMemAdviseSetPreferredLocation, kHost));
  EXPECT_OK(cudaMemAdvise(bytes, 2 * kHalf, cudaMemAdviseSetAccessedBy, kGpu));
  EXPECT_OK(cudaMemPrefetchAsync(bytes, kHalf, kGpu, 0));
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT(range_attribute(cudaMemRangeAttributeReadMostly, bytes, kHalf) == 1);
  EXPECT(range_attribute(cudaMemRangeAttributeReadMostly, bytes, kHalf + 1) == 0);
  EXPECT(range_attribute(cudaMemRangeAttributePreferredLocation, bytes + kHalf, kHalf) == cudaCpuDeviceId);
  EXPECT(range_attribute(cudaMemRangeAttributePreferredLocation, bytes, 2 * kHalf) == cudaInvalidDeviceId);
  EXPECT(range_attribute(cudaMemRangeAttributeLastPrefetchLocation, bytes, kHalf) == 0);
  EXPECT(range_attribute(cudaMemRangeAttributeLastPrefetchLocationType, bytes, kHalf) == cudaMemLocationTypeDevice);
  int users[2] = {};
  EXPECT_OK(cudaMemRangeGetAttribute(users, sizeof users, cudaMemRangeAttributeAccessedBy, bytes, 2 * kHalf));
  EXPECT(users[0] == 0 && users[1] == cudaInvalidDeviceId);
  EXPECT_STATUS(cudaMemRangeGetAttribute(users, sizeof users, cudaMemRangeAttributeReadMostly, bytes, 1),
                cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMemAdvise(bytes, 2 * kHalf + 1, cudaMemAdviseSetReadMostly, kGpu), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMemPrefetchAsync(bytes, 1, {cudaMemLocationTypeDevice, 99}, 0), cudaErrorInvalidDevice);
  EXPECT_OK(cudaFree(bytes));
}

int main() {
  pinned();
  within_the_host();
  registered();
  managed();
  advice();
  return verdict();
}
