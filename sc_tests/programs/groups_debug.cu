// nvcc: -G -arch=compute_75
// A debug build calls a function for each intrinsic, and reaches all memory by generic addresses.
#include "groups.cu"
