// What the programs about arrays, textures and surfaces share.
#pragma once

#include <numeric>

#include "check.h"

template <typename Element>
cudaArray_t make_array(cudaExtent extent, unsigned flags = 0) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<Element>();
  cudaArray_t array = nullptr;
  EXPECT_OK(cudaMalloc3DArray(&array, &format, extent, flags));
  return array;
}

inline cudaResourceDesc resource_of(cudaArray_t array) {
  cudaResourceDesc resource{cudaResourceTypeArray};
  resource.res.array.array = array;
  return resource;
}

inline cudaExtent extent_of(cudaArray_t array) {
  cudaExtent extent{};
  EXPECT_OK(cudaArrayGetInfo(nullptr, &extent, nullptr, array));
  return {extent.width, extent.height == 0 ? 1 : extent.height, extent.depth == 0 ? 1 : extent.depth};
}

/// A copy between all of an array and packed memory.
template <typename Element>
cudaMemcpy3DParms whole_copy(cudaArray_t array, Element* memory, cudaMemcpyKind kind) {
  cudaMemcpy3DParms copy{};
  copy.extent = extent_of(array);
  copy.kind = kind;
  const bool reads_array = kind == cudaMemcpyDeviceToHost;
  (reads_array ? copy.srcArray : copy.dstArray) = array;
  (reads_array ? copy.dstPtr : copy.srcPtr) = {memory, copy.extent.width * sizeof(Element), 0, copy.extent.height};
  return copy;
}

template <typename Element>
std::vector<Element> contents_of(cudaArray_t array) {
  const cudaExtent extent = extent_of(array);
  std::vector<Element> elements(extent.width * extent.height * extent.depth);
  const cudaMemcpy3DParms copy = whole_copy(array, elements.data(), cudaMemcpyDeviceToHost);
  EXPECT_OK(cudaMemcpy3D(&copy));
  return elements;
}

template <typename Element>
std::vector<Element> counting(size_t count, Element first = 1) {
  std::vector<Element> elements(count);
  std::iota(elements.begin(), elements.end(), first);
  return elements;
}

/// An array whose elements count up from `first`.
template <typename Element>
cudaArray_t counting_array(cudaExtent extent, unsigned flags = 0, Element first = 1) {
  const cudaArray_t array = make_array<Element>(extent, flags);
  extent = extent_of(array);
  std::vector<Element> elements = counting(extent.width * extent.height * extent.depth, first);
  const cudaMemcpy3DParms copy = whole_copy(array, elements.data(), cudaMemcpyHostToDevice);
  EXPECT_OK(cudaMemcpy3D(&copy));
  EXPECT_OK(cudaDeviceSynchronize());
  return array;
}
