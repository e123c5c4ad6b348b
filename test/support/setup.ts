import * as fc from "fast-check";
import { loadKernels } from "../../src/compute/kernels.ts";

fc.configureGlobal({ seed: 1, numRuns: 30 });
await loadKernels();
