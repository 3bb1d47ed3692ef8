; The tabletop domain, in which the fingers can also slide things along the table.
; domain.toml says how each fact is measured and which skill carries out each action.
(define (domain pushing)
  (:requirements :adl :derived-predicates :numeric-fluents)

  (:types thing color category size side - object
          item container - thing)

  (:constants red orange yellow green blue purple pink grey white black - color
              cube ball can apple bell_pepper lemon lime carton tray bowl - category
              small medium large - size
              left right - side)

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
    (slides ?item - item)
    (way-to ?item - item ?side - side)
    (bars ?other - item ?item - item ?side - side)
    (way-from ?neighbour - item ?item - item)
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
                   (and (not (on ?item ?other)) (not (obstructs ?item ?other))
                        (not (bars ?item ?other left)) (not (bars ?item ?other right))))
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
                 (not (holding ?item))))

  ; Where it ends up can bar the way of another item. The look after the push measures that.
  (:action push
    :parameters (?item - item ?side - side)
    :precondition (and (hand-empty)
                       (on-table ?item)
                       (clear ?item)
                       (slides ?item)
                       (way-to ?item ?side)
                       (not (exists (?other - item) (bars ?other ?item ?side))))
    :effect (and (forall (?other - item) (not (bars ?item ?other ?side)))
                 (when (= ?side left) (and (on-left ?item) (not (on-right ?item))))
                 (when (= ?side right) (and (on-right ?item) (not (on-left ?item))))))

  (:action push-aside
    :parameters (?neighbour - item ?item - item)
    :precondition (and (hand-empty)
                       (on-table ?neighbour)
                       (clear ?neighbour)
                       (obstructs ?neighbour ?item)
                       (slides ?neighbour)
                       (way-from ?neighbour ?item))
    :effect (not (obstructs ?neighbour ?item))))
