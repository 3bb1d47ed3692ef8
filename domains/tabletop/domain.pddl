; One arm with a parallel gripper sorts and stacks things on a table.
; domain.toml says how each fact is measured and which skill carries out each action.
(define (domain tabletop)
  (:requirements :adl :derived-predicates :numeric-fluents)

  (:types thing color category size - object
          item container - thing)

  (:constants red orange yellow green blue purple pink grey white black - color
              cube ball can apple bell_pepper lemon lime tray bowl - category
              small medium large - size)

  (:predicates
    ; What a thing is.
    (has-color ?thing - thing ?color - color)
    (has-category ?thing - thing ?category - category)
    (has-size ?item - item ?size - size)
    (flat-top ?item - item)

    ; Where it is. Left and right are the robot's. An item stacked inside a container is also in it.
    (on-table ?item - item)
    (in ?item - item ?container - container)
    (on ?item - item ?base - item)
    (stacked ?item - item)
    (clear ?item - item)
    (on-left ?thing - thing)
    (on-right ?thing - thing)
    (left-of ?left - container ?right - container)

    ; What the arm can do with it.
    (reachable ?thing - thing)
    (fits-gripper ?item - item)
    (obstructs ?neighbour - item ?item - item)
    (holding ?item - item)
    (hand-empty))

  (:functions (free-slots ?container - container))

  (:derived (clear ?item - item)
    (not (exists (?other - item) (on ?other ?item))))

  (:action grasp
    :parameters (?item - item)
    :precondition (and (hand-empty)
                       (reachable ?item)
                       (fits-gripper ?item)
                       (clear ?item)
                       (not (exists (?neighbour - item) (obstructs ?neighbour ?item))))
    :effect (and (holding ?item)
                 (not (hand-empty))
                 (not (on-table ?item))
                 (not (stacked ?item))
                 (not (on-left ?item))
                 (not (on-right ?item))
                 (forall (?other - item)
                   (and (not (on ?item ?other)) (not (obstructs ?item ?other))))
                 (forall (?container - container)
                   (and (not (in ?item ?container))
                        (when (and (in ?item ?container) (not (stacked ?item)))
                          (increase (free-slots ?container) 1))))))

  (:action place
    :parameters (?item - item ?container - container)
    :precondition (and (holding ?item)
                       (reachable ?container)
                       (>= (free-slots ?container) 1))
    :effect (and (in ?item ?container)
                 (hand-empty)
                 (not (holding ?item))
                 (decrease (free-slots ?container) 1)))

  (:action stack
    :parameters (?item - item ?base - item)
    :precondition (and (holding ?item)
                       (not (= ?item ?base))
                       (reachable ?base)
                       (flat-top ?base)
                       (clear ?base))
    :effect (and (on ?item ?base)
                 (stacked ?item)
                 (hand-empty)
                 (not (holding ?item))
                 (forall (?container - container)
                   (when (in ?base ?container) (in ?item ?container)))))

  (:action put-down
    :parameters (?item - item)
    :precondition (holding ?item)
    :effect (and (on-table ?item)
                 (hand-empty)
                 (not (holding ?item)))))
