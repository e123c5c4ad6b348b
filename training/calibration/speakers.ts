/**
 * Writes the calibration of a speaker model, as `models/` stores it. Run `npm run generate` before and after.
 * usage: node training/calibration/speakers.ts DIRECTORY builtin|MODEL_DIRECTORY CALIBRATION.json
 */
import { writeFileSync } from "node:fs";
import "../../src/node/index.ts";
import { fitModelCalibration } from "../../src/node/models/calibrate.ts";

const [directory, models, calibrationPath] = process.argv.slice(2) as [string, string, string];
const { calibration } = await fitModelCalibration(directory, models);
writeFileSync(calibrationPath, `${JSON.stringify(calibration, null, 2)}\n`);
