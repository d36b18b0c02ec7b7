"""Times docs/examples/llama.py on TensorGlass and on PyTorch, and llama.cpp on the same weights.

Each generates 128 tokens in bfloat16, on the same number of threads, by turns. Both Pythons need
safetensors, and this one NumPy and llama.cpp's `gguf` too.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TOKENS, ROUNDS = 128, 3
PARTS = {
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "self_attn.o_proj": "attn_output",
    **{f"self_attn.{name}_proj": f"attn_{name}" for name in "qkv"},
    **{f"mlp.{name}_proj": f"ffn_{name}" for name in ("gate", "up", "down")},
}


def measure(folder, threads):
    """Tokens a second, and the bytes a second at which this library sums an array as large."""
    sys.path.insert(0, str(Path(__file__).parents[2] / "docs" / "examples"))
    import llama
    import torch

    torch.set_num_threads(threads)
    model = llama.load(folder)
    times = [time.perf_counter() for _ in model.generate([1], TOKENS + 1)]
    values = torch.ones((folder / "model.safetensors").stat().st_size // 4)
    sums = [(values.sum(), time.perf_counter())[1] for _ in range(20)]
    quickest = min(b - a for a, b in zip(sums, sums[1:], strict=False))
    return TOKENS / (times[-1] - times[0]), 4 * len(values) / quickest


def write_gguf(folder, path):
    """The same weights as llama.cpp reads them, with no tokenizer."""
    import gguf
    import tensorglass as torch

    config = json.loads((folder / "config.json").read_text())
    heads, key_heads = config["num_attention_heads"], config["num_key_value_heads"]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(key_heads)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_tokenizer_model("none")

    names = {"model.embed_tokens": "token_embd", "model.norm": "output_norm", "lm_head": "output"}
    for n in range(config["num_hidden_layers"]):
        names |= {f"model.layers.{n}.{ours}": f"blk.{n}.{theirs}" for ours, theirs in PARTS.items()}
    for key, weight in torch.serialization.load_safetensors(folder / "model.safetensors").items():
        name = names[key.removesuffix(".weight")]
        if name.endswith(("attn_q", "attn_k")):  # It rotates neighbouring features.
            halves = weight.unflatten(0, (heads if name.endswith("q") else key_heads, 2, -1))
            weight = halves.transpose(1, 2).reshape(weight.shape)
        if weight.dim() == 1:
            writer.add_tensor(f"{name}.weight", weight.float().numpy())
        else:
            stored = weight.bfloat16().view(torch.uint8).numpy()
            writer.add_tensor(f"{name}.weight", stored, raw_dtype=gguf.GGMLQuantizationType.BF16)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with config.json and model.safetensors")
    parser.add_argument("--peer", help="a Python that has PyTorch")
    parser.add_argument("--llama-bench", help="that program of llama.cpp's")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure:
        print(json.dumps(measure(args.folder, args.threads)))
        return

    def output(*command):
        return json.loads(subprocess.check_output(list(map(str, command))))

    script = ("-B", "-Wignore"), (__file__, args.folder, "--threads", args.threads, "--measure")
    rates = {"TensorGlass": [], "PyTorch": [], "llama.cpp": []}
    bandwidth = 0
    with tempfile.TemporaryDirectory() as scratch:
        if args.llama_bench:
            write_gguf(args.folder, f"{scratch}/model.gguf")
        for _ in range(ROUNDS):
            rate, read = output(sys.executable, *script[0], "-m", "tensorglass", *script[1])
            rates["TensorGlass"].append(rate)
            bandwidth = max(bandwidth, read)
            if args.peer:
                rates["PyTorch"].append(output(args.peer, *script[0], *script[1])[0])
            if args.llama_bench:
                options = "-p", 0, "-n", TOKENS, "-r", 1, "-t", args.threads, "-o", "json"
                report = output(args.llama_bench, "-m", f"{scratch}/model.gguf", *options)
                rates["llama.cpp"].append(report[0]["avg_ts"])

    size = (args.folder / "model.safetensors").stat().st_size
    print(f"A sum reads {bandwidth / 1e9:.0f} GB/s, and a token reads {size / 1e6:.0f} MB.")
    for name, found in rates.items():
        if found:
            share = max(found) * size / bandwidth
            print(f"{name:12}{max(found):7.1f} tokens a second, {share:4.0%} of that bandwidth")


if __name__ == "__main__":
    main()
