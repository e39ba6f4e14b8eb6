// Starts the runtime and the device, and launches nothing.
#include "../workloads/common.h"

__global__ void unused(int* value) { *value = 1; }

int main() { return verdict(DeviceArray<int>(std::vector<int>{7}).to_host()[0] == 7); }
