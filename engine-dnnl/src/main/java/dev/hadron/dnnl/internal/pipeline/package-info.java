/** The library, and the pipelines of its primitives that kernels run. */
@NullMarked
package dev.hadron.dnnl.internal.pipeline;

import org.jspecify.annotations.NullMarked;
