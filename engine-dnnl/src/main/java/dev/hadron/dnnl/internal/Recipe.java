package dev.hadron.dnnl.internal;

import dev.hadron.internal.backend.Signature;
import java.util.function.Consumer;

/**
 * How to compute one signature with oneDNN's primitives.
 *
 * @param signature the layouts that it works on; equal signatures make equal pipelines
 * @param steps adds its primitives, in the order that they run
 */
record Recipe(Signature signature, Consumer<PipelineBuilder> steps) {}
