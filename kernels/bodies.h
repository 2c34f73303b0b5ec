// The bodies of all kernels in list.h.
#ifndef BK_KERNELS_BODIES_H
#define BK_KERNELS_BODIES_H

#include "build.h"
#include "ccd.h"
#include "checks.h"
#include "conjugate.h"
#include "contacts.h"
#include "failsafe.h"
#include "groups.h"
#include "jacobi.h"
#include "outcome.h"
#include "pairs.h"
#include "points.h"
#include "proximity.h"
#include "refit.h"
#include "rows.h"
#include "selftest.h"
#include "sieve.h"
#include "tethers.h"
#include "words.h"
#include "zones.h"
#include "zoning.h"

#endif
