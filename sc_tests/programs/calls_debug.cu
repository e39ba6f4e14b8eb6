// nvcc: -G -arch=compute_75
#include "calls.cu"
