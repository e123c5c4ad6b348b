"""Trains one objective for a given time, on a GPU if there is one, and writes its best checkpoint's model files."""

import argparse
import random
import time
from pathlib import Path

import torch

from model_files import write_model
from muon import Muon
from objectives.activity import ActivityObjective
from objectives.enhancement import EnhancementObjective
from objectives.objective import Objective
from objectives.speaker import SpeakerObjective
from objectives.teacher import Teacher

CHECKPOINT_COUNT = 10
WARM_UP_STEPS = 30


def create_optimizers(objective: Objective, learning_rate: float) -> list[torch.optim.Optimizer]:
    """Muon for the large matrices, and AdamW for the rest."""
    parameters = dict(objective.named_parameters())
    matrices = {name for name, it in parameters.items() if name.endswith(".weight") and it.ndim == 2 and len(it) >= 24}
    others = [it for name, it in parameters.items() if name not in matrices]
    return [
        Muon([parameters[name] for name in sorted(matrices)], learning_rate, weight_decay=0.04),
        torch.optim.AdamW(others, learning_rate, betas=(0.9, 0.98), weight_decay=0, fused=True),
    ]


def validate(objective: Objective, batch_size: int) -> dict[str, float]:
    python_state = random.getstate()
    with torch.random.fork_rng(), torch.no_grad():
        random.seed(0)
        torch.manual_seed(0)
        figures = objective.eval().validate(batch_size)
    random.setstate(python_state)
    objective.train()
    return figures


def train(objective: Objective, options: argparse.Namespace) -> None:
    checkpoint_path = options.checkpoints / f"{options.objective}.pt"
    if options.resume:
        objective.load_state_dict(torch.load(checkpoint_path, torch.get_default_device()), strict=False)
    optimizers = create_optimizers(objective, options.learning_rate)
    peak_rates = [optimizer.param_groups[0]["lr"] for optimizer in optimizers]
    start_time, step, checkpoint_index, min_error = time.monotonic(), 0, 0, float("inf")
    while checkpoint_index < CHECKPOINT_COUNT:
        step += 1
        progress = min(1, (time.monotonic() - start_time) / (60 * options.minutes))
        loss = torch.stack([*objective.compute_losses(options.batch_size, progress).values()]).sum()
        objective.zero_grad()
        loss.backward()
        if torch.nn.utils.clip_grad_norm_(objective.parameters(), 2.0).isfinite():
            for optimizer, peak_rate in zip(optimizers, peak_rates, strict=True):
                optimizer.param_groups[0]["lr"] = peak_rate * min(step / WARM_UP_STEPS, 1, (1.005 - progress) / 0.7)
                optimizer.step()
        if int(progress * CHECKPOINT_COUNT) > checkpoint_index:
            checkpoint_index = int(progress * CHECKPOINT_COUNT)
            figures = validate(objective, options.batch_size)
            summary = ", ".join(f"{name} {value:.4f}" for name, value in figures.items())
            print(f"{progress:.0%}, step {step}: loss {loss.item():.3f}; validation: {summary}", flush=True)
            torch.save(objective.state_dict(), checkpoint_path)
            if figures["error"] < min_error:
                min_error = figures["error"]
                for stem, arrays in objective.export_models().items():
                    write_model(arrays, options.output_directory / f"{stem}.npz")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("objective", choices=("activity", "speaker", "enhancement"))
    parser.add_argument("corpus", type=Path, help="the output directory of corpus/prepare.py")
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--checkpoints", type=Path, required=True)
    parser.add_argument("--minutes", type=float, required=True)
    parser.add_argument("--batch-size", type=int, default=16, help="a multiple of 8; of 32 for the speaker model")
    parser.add_argument("--learning-rate", type=float, default=4e-3)
    parser.add_argument("--teacher", type=Path, help="an ONNX speaker model with 80 Kaldi mel bands as its input")
    parser.add_argument("--teacher-window", choices=("hamming", "povey"), default="hamming")
    parser.add_argument("--resume", action="store_true", help="start from the last checkpoint's weights")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if torch.cuda.is_available():
        torch.set_default_device("cuda")
        torch.backends.cudnn.benchmark = True
        torch.set_float32_matmul_precision("high")
    torch.set_flush_denormal(True)
    random.seed(options.seed)
    torch.manual_seed(options.seed)
    if options.objective == "speaker":
        objective = SpeakerObjective(options.corpus, Teacher(options.teacher, options.teacher_window))
    else:
        objective = {"activity": ActivityObjective, "enhancement": EnhancementObjective}[options.objective](
            options.corpus
        )
    train(objective, options)


if __name__ == "__main__":
    main()
