/* Cenote: Apache Paimon tables without the JVM. This header includes the whole API; base.h states its conventions. */
#ifndef CENOTE_CENOTE_H
#define CENOTE_CENOTE_H

#include "cenote/arrow.h"
#include "cenote/base.h"
#include "cenote/catalog.h"
#include "cenote/changes.h"
#include "cenote/compact.h"
#include "cenote/credentials.h"
#include "cenote/doctor.h"
#include "cenote/file.h"
#include "cenote/history.h"
#include "cenote/predicate.h"
#include "cenote/rest.h"
#include "cenote/scan.h"
#include "cenote/store.h"
#include "cenote/table.h"
#include "cenote/upkeep.h"
#include "cenote/write.h"

#endif
