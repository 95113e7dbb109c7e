/** Resampling, warping and recolouring of images. */
@NullMarked
package dev.hadron.internal.ops.image;

import org.jspecify.annotations.NullMarked;
