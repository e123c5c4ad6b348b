/** The names of the paper's five learners, in a separate module so that importing them loads no kernels. */
export const LEARNER_NAMES = ["random", "k-means", "k-medoid", "tdcs-0.9", "tdcs-0.8"] as const;
export type LearnerName = (typeof LEARNER_NAMES)[number];
