// What kind of problem this is for the caches, and so which tiles it gets and how they are written.
#pragma once

#include <functional>

#include "copy/route.h"

namespace restride::copy {

// An element this wide is a run already, and would not leave room for many in scratch memory.
constexpr Index kWidestStaged = 512;

// The side, if any, whose rows collide in the cache and so are moved through scratch memory whole.
enum class Staging { none, source, target };

struct Kind {
  Kind(const Problem& problem, const Table& table, const Tuning& tuning);

  Route route_for(const TileGoal& goal) const;
  // A route with tiles for streaming, if it then streams, or else with tiles of `goal`.
  Route streaming_route_or(const TileGoal& goal) const;
  // Whether the route's target is written around the cache.
  bool streams(const Route& route) const;
  // Adds `write(layout)`, into the target or into runs that are then moved there.
  void deliver(Route& route, const std::function<void(const Layout&)>& write) const;

  const Problem& problem;
  const Table& table;
  const Tuning& tuning;
  const Route probe;          // over a middling tile
  const Index width;          // the bytes that the probe moves as one element
  const Index footprint;      // the bytes of both sides, a broadcast's counted once
  const bool scatters_reads;  // the source has more streams than hardware prefetchers follow
  const bool transposes;      // either side has that many
  const Family family;        // that does the probe in one stage, if it is a plain copy and one can
  const bool crowded;         // many rows of the target fall on one set of the first-level cache
  const Staging staging;
};

// The route of a problem that has a conversion.
Route converting_route(const Kind& kind);

}  // namespace restride::copy
