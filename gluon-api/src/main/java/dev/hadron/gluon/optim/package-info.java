/** Rules that turn gradients into updates. */
@NullMarked
package dev.hadron.gluon.optim;

import org.jspecify.annotations.NullMarked;
