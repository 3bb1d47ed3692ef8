; A mobile robot with one hand does chores: it fetches things, and slices, washes, heats and cools them.
(define (domain household)
  (:requirements :adl)

  (:types place item kind - object
          sink heater cooler lamp - place
          vessel knife - item) ; A vessel, such as a mug or a box, can be carried with things in it.

  (:predicates
    ; What things are. Kinds let a goal ask for any apple, or for two.
    (is-a ?item - item ?kind - kind)
    (sliceable ?item - item)
    (has-door ?place - place)

    ; Where they are.
    (robot-at ?place - place)
    (at ?item - item ?place - place)
    (inside ?item - item ?vessel - vessel)
    (holding ?item - item)
    (hand-empty)

    ; What state they are in.
    (closed ?place - place)
    (lit ?lamp - lamp)
    (sliced ?item - item)
    (clean ?item - item)
    (hot ?item - item)
    (cold ?item - item))

  (:action go-to
    :parameters (?from - place ?to - place)
    :precondition (and (robot-at ?from)
                       (not (= ?from ?to)))
    :effect (and (robot-at ?to)
                 (not (robot-at ?from))))

  (:action open
    :parameters (?place - place)
    :precondition (and (robot-at ?place)
                       (closed ?place))
    :effect (not (closed ?place)))

  (:action close
    :parameters (?place - place)
    :precondition (and (robot-at ?place)
                       (has-door ?place)
                       (not (closed ?place)))
    :effect (closed ?place))

  (:action pick-up
    :parameters (?item - item ?place - place)
    :precondition (and (robot-at ?place)
                       (not (closed ?place))
                       (at ?item ?place)
                       (hand-empty))
    :effect (and (holding ?item)
                 (not (at ?item ?place))
                 (not (hand-empty))))

  (:action put-down
    :parameters (?item - item ?place - place)
    :precondition (and (robot-at ?place)
                       (not (closed ?place))
                       (holding ?item))
    :effect (and (at ?item ?place)
                 (hand-empty)
                 (not (holding ?item))))

  (:action put-into
    :parameters (?item - item ?vessel - vessel ?place - place)
    :precondition (and (robot-at ?place)
                       (not (closed ?place))
                       (at ?vessel ?place)
                       (holding ?item))
    :effect (and (inside ?item ?vessel)
                 (hand-empty)
                 (not (holding ?item))))

  (:action take-out
    :parameters (?item - item ?vessel - vessel ?place - place)
    :precondition (and (robot-at ?place)
                       (not (closed ?place))
                       (at ?vessel ?place)
                       (inside ?item ?vessel)
                       (hand-empty))
    :effect (and (holding ?item)
                 (not (inside ?item ?vessel))
                 (not (hand-empty))))

  (:action slice
    :parameters (?item - item ?knife - knife ?place - place)
    :precondition (and (robot-at ?place)
                       (not (closed ?place))
                       (holding ?knife)
                       (sliceable ?item)
                       (or (at ?item ?place)
                           (exists (?vessel - vessel) (and (inside ?item ?vessel) (at ?vessel ?place)))))
    :effect (sliced ?item))

  ; Each of the next three stands for a routine: put the item in, run the appliance, and take it out again.
  (:action wash
    :parameters (?item - item ?sink - sink)
    :precondition (and (robot-at ?sink)
                       (holding ?item))
    :effect (clean ?item))

  (:action heat
    :parameters (?item - item ?heater - heater)
    :precondition (and (robot-at ?heater)
                       (holding ?item))
    :effect (and (hot ?item)
                 (not (cold ?item))))

  (:action cool
    :parameters (?item - item ?cooler - cooler)
    :precondition (and (robot-at ?cooler)
                       (holding ?item))
    :effect (and (cold ?item)
                 (not (hot ?item))))

  (:action switch-on
    :parameters (?lamp - lamp)
    :precondition (and (robot-at ?lamp)
                       (not (lit ?lamp)))
    :effect (lit ?lamp))

  (:action switch-off
    :parameters (?lamp - lamp)
    :precondition (and (robot-at ?lamp)
                       (lit ?lamp))
    :effect (not (lit ?lamp))))
