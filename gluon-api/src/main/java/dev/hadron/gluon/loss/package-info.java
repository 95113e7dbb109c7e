/** Measures of how wrong a prediction is. */
@NullMarked
package dev.hadron.gluon.loss;

import org.jspecify.annotations.NullMarked;
