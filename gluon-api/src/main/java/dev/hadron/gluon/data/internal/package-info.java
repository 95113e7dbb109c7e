/** What the readers and transforms share. */
@NullMarked
package dev.hadron.gluon.data.internal;

import org.jspecify.annotations.NullMarked;
