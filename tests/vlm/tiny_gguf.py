"""A vision-language model of under a megabyte, in llama.cpp's format.

Its weights are random, except that the last token picks the kind of reply. So it speaks the protocol, and an image
moves its probabilities, but it knows nothing.
"""

import gguf
import numpy as np

WIDTH, HEADS, IMAGE_PX, PATCH_PX = 64, 2, 64, 16
DESCRIPTION = "Fibrous stroma. No granuloma."
# What may follow each token. Any other token is followed by the description.
REPLIES = {"letter only.": ["A", "B"], "Yes or No.": ["Yes"]} | {
    one: ["</s>"] for one in ("A", "B", "Yes", DESCRIPTION)
}
SPECIAL = ["<unk>", "<s>", "</s>"]
BYTES = [f"<0x{value:02X}>" for value in range(256)]
TOKENS = [*SPECIAL, *BYTES, "▁", *REPLIES]


def random(*shape, scale=0.02):
    return np.random.default_rng(sum(shape)).normal(0, scale, shape)


def save(writer, tensors):
    for name, values in tensors.items():
        writer.add_tensor(name, np.asarray(values, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def write_language_model(path):
    writer, kinds = gguf.GGUFWriter(path, "llama"), gguf.TokenType
    writer.add_context_length(4096)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(HEADS)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(TOKENS)
    writer.add_token_scores([0.0] * len(TOKENS))
    words = [kinds.USER_DEFINED if " " in one else kinds.NORMAL for one in TOKENS[len(SPECIAL) + len(BYTES) :]]
    writer.add_token_types([kinds.UNKNOWN, kinds.CONTROL, kinds.CONTROL, *[kinds.BYTE] * len(BYTES), *words])
    writer.add_chat_template("{% for message in messages %}{{ message['content'] }}{% endfor %}")
    embeddings, output = np.zeros((len(TOKENS), WIDTH)), random(len(TOKENS), WIDTH, scale=0.2)
    embeddings[:, 0], output[TOKENS.index(DESCRIPTION), 0] = 1, 3
    output[:, 1 : len(REPLIES) + 1] = 0
    for axis, (token, replies) in enumerate(REPLIES.items(), 1):
        embeddings[TOKENS.index(token)] = np.eye(WIDTH)[axis]
        output[[TOKENS.index(reply) for reply in replies], axis] = 3
    layers = ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down")
    tensors = {f"blk.0.{name}.weight": random(WIDTH, WIDTH) for name in layers}
    tensors |= {f"{name}_norm.weight": np.ones(WIDTH) for name in ("blk.0.attn", "blk.0.ffn", "output")}
    save(writer, tensors | {"token_embd.weight": embeddings, "output.weight": output})
    return path


def write_projector(path):
    """The vision tower, which llama.cpp calls an mmproj."""
    writer = gguf.GGUFWriter(path, "clip")
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type("gemma3")
    writer.add_vision_image_size(IMAGE_PX)
    writer.add_vision_patch_size(PATCH_PX)
    writer.add_vision_projector_scale_factor(1)
    writer.add_vision_embedding_length(WIDTH)
    writer.add_vision_feed_forward_length(2 * WIDTH)
    writer.add_vision_projection_dim(WIDTH)
    writer.add_vision_block_count(1)
    writer.add_vision_head_count(HEADS)
    writer.add_vision_attention_layernorm_eps(1e-6)
    writer.add_vision_image_mean([0.5] * 3)
    writer.add_vision_image_std([0.5] * 3)
    tensors = {f"v.blk.0.attn_{name}.weight": random(WIDTH, WIDTH) for name in ("q", "k", "v", "out")}
    tensors |= {f"{name}.weight": np.ones(WIDTH) for name in ("v.blk.0.ln1", "v.blk.0.ln2", "mm.soft_emb_norm")}
    tensors |= {
        "v.patch_embd.weight": random(WIDTH, 3, PATCH_PX, PATCH_PX),
        "v.position_embd.weight": random((IMAGE_PX // PATCH_PX) ** 2, WIDTH),
        "v.blk.0.ffn_up.weight": random(2 * WIDTH, WIDTH),
        "v.blk.0.ffn_down.weight": random(WIDTH, 2 * WIDTH),
        "mm.input_projection.weight": np.eye(WIDTH),
    }
    save(writer, tensors)
    return path
