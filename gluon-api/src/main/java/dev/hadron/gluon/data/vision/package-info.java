/** Datasets of images, and the transforms that prepare and augment them. */
@NullMarked
package dev.hadron.gluon.data.vision;

import org.jspecify.annotations.NullMarked;
