; A plate mover serves a lab's instruments. Each station takes one microplate at a time.
(define (domain plates)
  (:requirements :strips :typing :negative-preconditions :numeric-fluents)

  (:types plate station - object
          dispenser sealer incubator reader - station)

  (:predicates
    (at ?plate - plate ?station - station)
    (vacant ?station - station)
    (has-door ?station - station)
    (shut ?station - station)
    (filled ?plate - plate)
    (sealed ?plate - plate)
    (incubated ?plate - plate)
    (measured ?plate - plate))

  (:functions (doses ?dispenser - dispenser))

  (:action move
    :parameters (?plate - plate ?from - station ?to - station)
    :precondition (and (at ?plate ?from)
                       (vacant ?to)
                       (not (shut ?from))
                       (not (shut ?to)))
    :effect (and (at ?plate ?to)
                 (vacant ?from)
                 (not (at ?plate ?from))
                 (not (vacant ?to))))

  (:action open-door
    :parameters (?station - station)
    :precondition (shut ?station)
    :effect (not (shut ?station)))

  (:action shut-door
    :parameters (?station - station)
    :precondition (and (has-door ?station)
                       (not (shut ?station)))
    :effect (shut ?station))

  (:action dispense
    :parameters (?plate - plate ?dispenser - dispenser)
    :precondition (and (at ?plate ?dispenser)
                       (not (filled ?plate))
                       (>= (doses ?dispenser) 1))
    :effect (and (filled ?plate)
                 (decrease (doses ?dispenser) 1)))

  (:action seal
    :parameters (?plate - plate ?sealer - sealer)
    :precondition (and (at ?plate ?sealer)
                       (filled ?plate)
                       (not (sealed ?plate)))
    :effect (sealed ?plate))

  (:action incubate
    :parameters (?plate - plate ?incubator - incubator)
    :precondition (and (at ?plate ?incubator)
                       (shut ?incubator)
                       (sealed ?plate))
    :effect (incubated ?plate))

  (:action measure
    :parameters (?plate - plate ?reader - reader)
    :precondition (and (at ?plate ?reader)
                       (incubated ?plate))
    :effect (measured ?plate)))
