// Diffusion in double precision on a periodic 3-D grid of odd sizes, in blocks of 7x5x3.
// Usage: heat3d [side] [steps]
#include <utility>

#include "check.h"

struct Box {
  int nx, ny, nz;
  double rate;

  __host__ __device__ size_t at(int x, int y, int z) const {
    return (size_t((z + nz) % nz) * ny + (y + ny) % ny) * nx + (x + nx) % nx;
  }
  __host__ __device__ double next(const double* u, int x, int y, int z) const {
    const double around = u[at(x - 1, y, z)] + u[at(x + 1, y, z)] + u[at(x, y - 1, z)] + u[at(x, y + 1, z)] +
                          u[at(x, y, z - 1)] + u[at(x, y, z + 1)];
    return u[at(x, y, z)] + rate * (around - 6 * u[at(x, y, z)]);
  }
};

__global__ void diffuse(Box box, const double* __restrict__ from, double* __restrict__ to) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y,
            z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < box.nx && y < box.ny && z < box.nz) to[box.at(x, y, z)] = box.next(from, x, y, z);
}

int main(int argc, char** argv) {
  const int side = arg(argc, argv, 1, 29) | 1, steps = arg(argc, argv, 2, 3);
  const Box box{side + 8, side + 2, side, 0.1};
  const std::vector<float> initial = Random().units(size_t(box.nx) * box.ny * box.nz);
  std::vector<double> u(initial.begin(), initial.end()), next(u.size());

  DeviceArray<double> from(u), to(u.size());
  const dim3 block(7, 5, 3), grid(ceil_div(box.nx, 7), ceil_div(box.ny, 5), ceil_div(box.nz, 3));
  for (int step = 0; step < steps; ++step, std::swap(from.data, to.data), u.swap(next)) {
    diffuse<<<grid, block>>>(box, from.data, to.data);
    for (int z = 0; z < box.nz; ++z)
      for (int y = 0; y < box.ny; ++y)
        for (int x = 0; x < box.nx; ++x) next[box.at(x, y, z)] = box.next(u.data(), x, y, z);
  }
  CHECK(cudaGetLastError());
  return check(from.to_host(), u, 1e-13);
}
