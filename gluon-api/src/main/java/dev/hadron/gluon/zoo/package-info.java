/** Gluon's image classifiers, built of this library's layers. */
@NullMarked
package dev.hadron.gluon.zoo;

import org.jspecify.annotations.NullMarked;
