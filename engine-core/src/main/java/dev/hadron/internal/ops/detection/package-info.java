/** Boxes, their matching and suppression, and pooling over regions. */
@NullMarked
package dev.hadron.internal.ops.detection;

import org.jspecify.annotations.NullMarked;
