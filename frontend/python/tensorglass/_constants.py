"""The dtypes, layouts, memory formats and quantization schemes, with the numbers that C++ has."""

from tensorglass._types import dtype, layout, memory_format, qscheme

uint8: dtype = dtype("uint8", 0, 1, "Byte")
int8: dtype = dtype("int8", 1, 1, "Char")
int16: dtype = dtype("int16", 2, 2, "Short")
short = int16
int32: dtype = dtype("int32", 3, 4, "Int")
int = int32
int64: dtype = dtype("int64", 4, 8, "Long")
long = int64
float16: dtype = dtype("float16", 5, 2, "Half")
half = float16
float32: dtype = dtype("float32", 6, 4, "Float")
float = float32
float64: dtype = dtype("float64", 7, 8, "Double")
double = float64
bool: dtype = dtype("bool", 11, 1, "Bool")
bfloat16: dtype = dtype("bfloat16", 15, 2, "BFloat16")

strided: layout = layout("strided", 0)
sparse_coo: layout = layout("sparse_coo", 1)
sparse_csr: layout = layout("sparse_csr", 2)
sparse_csc: layout = layout("sparse_csc", 4)
sparse_bsr: layout = layout("sparse_bsr", 5)
sparse_bsc: layout = layout("sparse_bsc", 6)

contiguous_format: memory_format = memory_format("contiguous_format", 0)
preserve_format: memory_format = memory_format("preserve_format", 1)
channels_last: memory_format = memory_format("channels_last", 2)
channels_last_3d: memory_format = memory_format("channels_last_3d", 3)

per_tensor_affine = qscheme("per_tensor_affine", 0)
per_channel_affine = qscheme("per_channel_affine", 1)
per_tensor_symmetric = qscheme("per_tensor_symmetric", 2)
per_channel_symmetric = qscheme("per_channel_symmetric", 3)
