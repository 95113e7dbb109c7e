/** The common training loop, with validation, checkpoints and logs. */
@NullMarked
package dev.hadron.gluon.train;

import org.jspecify.annotations.NullMarked;
