"""C = A @ B.T, as gemm.mlir computes it, and as a custom op of PyTorch."""

import torch

import tilelayout as tl


@tl.kernel(num_warps=8)
def gemm(
    a: tl.Array, b: tl.Array, c: tl.Array, *, M: int = 128, N: int = 256, K: int = 64
) -> None:
    # Blocks that run together cover a band of rows, and share operands in L2.
    m = (tl.block_id(2) * tl.grid_dim(0) + tl.block_id(0)) * M
    n = tl.block_id(1) * N
    total = tl.zeros((M, N), tl.f32)
    for k in range(0, a.shape[1], K):
        total = tl.dot(tl.load(a, (m, k), (M, K)), tl.load(b, (n, k), (N, K)).T, total)
    tl.store(c, (m, n), total)


@torch.library.custom_op("tilelayout_examples::linear", mutates_args=())
def linear(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    c = a.new_empty(len(a), len(b))
    rows, columns = tl.cdiv(len(a), 128), tl.cdiv(len(b), 256)
    gemm.launch(a, b, c, grid=(min(rows, 8), columns, tl.cdiv(rows, 8)))
    return c


linear.register_fake(lambda a, b: a.new_empty(a.shape[0], b.shape[0]))

if __name__ == "__main__":
    # On the CPU the kernel runs in the simulator.
    device = "cuda" if torch.cuda.is_available() else "cpu"
    a, b = (torch.randn(n, 136, dtype=torch.bfloat16, device=device) for n in (200, 72))
    layer = torch.compile(lambda a, b: linear(a, b).relu(), fullgraph=True)
    torch.testing.assert_close(layer(a, b), torch.matmul(a, b.T).relu())
    print(f"On {device}, the kernel matches torch.matmul")
