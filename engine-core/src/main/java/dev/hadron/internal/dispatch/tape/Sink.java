package dev.hadron.internal.dispatch.tape;

import dev.hadron.GradientMode;
import dev.hadron.internal.runtime.Tensor;

/** An attached gradient. */
public record Sink(Tensor gradient, GradientMode mode) {}
