target_sources(weir_actors PRIVATE
  held_events.cpp
  interval.cpp
  join.cpp
  join_step.cpp
  nearest.cpp
  pairs.cpp
  session.cpp
  sliding.cpp
)
