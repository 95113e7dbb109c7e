/** Datasets, the files that they come from, and the loader that batches them. */
@NullMarked
package dev.hadron.gluon.data;

import org.jspecify.annotations.NullMarked;
