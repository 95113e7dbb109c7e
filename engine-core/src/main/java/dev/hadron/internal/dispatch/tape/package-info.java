/** The record of calls that gradients flow back through. It holds storage, never handles. */
@NullMarked
package dev.hadron.internal.dispatch.tape;

import org.jspecify.annotations.NullMarked;
