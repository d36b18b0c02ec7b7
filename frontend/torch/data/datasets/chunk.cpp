#include <torch/data/datasets/chunk.h>

namespace torch::data::datasets {

ChunkDatasetOptions::ChunkDatasetOptions(size_t preloader_count, size_t batch_size,
                                         size_t cache_size, size_t cross_chunk_shuffle_count)
    : preloader_count_(preloader_count),
      batch_size_(batch_size),
      cache_size_(cache_size),
      cross_chunk_shuffle_count_(cross_chunk_shuffle_count) {
  TORCH_CHECK(preloader_count > 0, "ChunkDataset: preloader_count cannot be 0");
  TORCH_CHECK(batch_size > 0, "ChunkDataset: batch_size cannot be 0");
  TORCH_CHECK(cross_chunk_shuffle_count > 0, "ChunkDataset: cross_chunk_shuffle_count cannot be 0");
  TORCH_CHECK(cache_size >= batch_size, "ChunkDataset: a cache of ", cache_size,
              " items cannot hold a batch of ", batch_size);
}

}  // namespace torch::data::datasets
