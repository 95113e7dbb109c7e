/** Argument checks that Gluon's packages share. */
@NullMarked
package dev.hadron.gluon.internal;

import org.jspecify.annotations.NullMarked;
