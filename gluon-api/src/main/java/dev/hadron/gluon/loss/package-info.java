/**
 * Measures of how wrong a prediction is. Each gives one number for each sample, in the prediction's
 * dtype, and computes half precision in float32. Losses are immutable: a setting returns a new one.
 */
@NullMarked
package dev.hadron.gluon.loss;

import org.jspecify.annotations.NullMarked;
