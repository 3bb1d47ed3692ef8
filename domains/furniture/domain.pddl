; The arranging domain, with drawers to open and close, and appliances whose knob can be turned.
; domain.toml says how each fact is measured and which skill carries out each action.
(define (domain furniture)
  (:requirements :adl :derived-predicates :numeric-fluents)

  (:types thing color category size relation - object
          item container - thing)

  (:constants red orange yellow green blue purple pink grey white black - color
              cube ball can apple bell_pepper lemon lime tray bowl cabinet drawer - category
              small medium large - size
              next_to left_of right_of in_front_of behind - relation)

  (:predicates
    ; What a thing is.
    (has-color ?thing - thing ?color - color)
    (has-category ?thing - thing ?category - category)
    (has-size ?item - item ?size - size)
    (flat-top ?item - item)
    (wide-top ?item - item)

    ; Where it is. Left and right are the robot's. An item stacked inside a container is also in it.
    (on-table ?item - item)
    (in ?item - item ?container - container)
    (on ?item - item ?base - item)
    (stacked ?item - item)
    (clear ?item - item)
    (on-left ?thing - thing)
    (on-right ?thing - thing)
    (left-of ?left - container ?right - container)

    ; Where it stands on the table, and whether there is room for it there.
    ; These are measured only where the goal asks for them.
    (stands ?item - item ?relation - relation ?landmark - thing)
    (between ?item - item ?one ?other - thing)
    (in-place-of ?item ?other - item)
    (in-row ?item - item)
    (room-by ?item - item ?relation - relation ?landmark - thing)
    (room-between ?item - item ?one ?other - thing)
    (room-in-place-of ?item ?other - item)
    (room-in-row ?item - item)

    ; A drawer is a container that can be closed, or neither open nor closed. Any other is always open.
    (is-open ?container - container)
    (is-closed ?drawer - container)
    (above ?upper ?lower - container)
    (covered ?container - container)
    (pullable ?drawer - container)
    (blocks ?thing - thing ?drawer - container)

    ; An appliance is an item with a knob.
    (has-knob ?appliance - item)
    (switched-on ?appliance - item)
    (switched-off ?appliance - item)
    (turned-back ?appliance - item)

    ; What the arm can do with it.
    (reachable ?thing - thing)
    (fits-gripper ?item - item)
    (obstructs ?neighbour - item ?item - item)
    (holding ?item - item)
    (hand-empty))

  (:functions (free-slots ?container - container))

  (:derived (clear ?item - item)
    (not (exists (?other - item) (on ?other ?item))))

  (:derived (covered ?container - container)
    (exists (?upper - container) (and (above ?upper ?container) (not (is-closed ?upper)))))

  (:action grasp
    :parameters (?item - item)
    :precondition (and (hand-empty)
                       (reachable ?item)
                       (fits-gripper ?item)
                       (clear ?item)
                       (forall (?container - container)
                         (imply (in ?item ?container)
                                (and (is-open ?container) (not (covered ?container)))))
                       (not (exists (?neighbour - item) (obstructs ?neighbour ?item))))
    :effect (and (holding ?item)
                 (not (hand-empty))
                 (not (on-table ?item))
                 (not (stacked ?item))
                 (not (on-left ?item))
                 (not (on-right ?item))
                 (not (in-row ?item))
                 (forall (?drawer - container) (not (blocks ?item ?drawer)))
                 (forall (?other - item)
                   (and (not (on ?item ?other))
                        (not (obstructs ?item ?other))
                        (not (in-place-of ?item ?other))))
                 (forall (?relation - relation ?landmark - thing)
                   (not (stands ?item ?relation ?landmark)))
                 (forall (?other - item ?relation - relation)
                   (not (stands ?other ?relation ?item)))
                 (forall (?one ?other - thing) (not (between ?item ?one ?other)))
                 (forall (?middle - item ?other - thing)
                   (and (not (between ?middle ?item ?other))
                        (not (between ?middle ?other ?item))))
                 (forall (?container - container)
                   (and (not (in ?item ?container))
                        (when (and (in ?item ?container) (not (stacked ?item)))
                          (increase (free-slots ?container) 1))))))

  (:action place
    :parameters (?item - item ?container - container)
    :precondition (and (holding ?item)
                       (reachable ?container)
                       (is-open ?container)
                       (not (covered ?container))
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
                       (or (clear ?base) (wide-top ?base)))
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

  (:action put-by
    :parameters (?item - item ?relation - relation ?landmark - thing)
    :precondition (and (holding ?item) (room-by ?item ?relation ?landmark))
    :effect (and (stands ?item ?relation ?landmark)
                 (on-table ?item)
                 (hand-empty)
                 (not (holding ?item))))

  (:action put-between
    :parameters (?item - item ?one ?other - thing)
    :precondition (and (holding ?item) (room-between ?item ?one ?other))
    :effect (and (between ?item ?one ?other)
                 (on-table ?item)
                 (hand-empty)
                 (not (holding ?item))))

  ; At first each item is in its own place.
  (:action put-in-place-of
    :parameters (?item ?other - item)
    :precondition (and (holding ?item)
                       (room-in-place-of ?item ?other)
                       (not (exists (?occupant - item) (in-place-of ?occupant ?other))))
    :effect (and (in-place-of ?item ?other)
                 (on-table ?item)
                 (hand-empty)
                 (not (holding ?item))))

  (:action put-in-row
    :parameters (?item - item)
    :precondition (and (holding ?item) (room-in-row ?item))
    :effect (and (in-row ?item)
                 (on-table ?item)
                 (hand-empty)
                 (not (holding ?item))))

  ; The hand needs the room of the drawers above and below.
  (:action open-drawer
    :parameters (?drawer - container)
    :precondition (and (hand-empty)
                       (pullable ?drawer)
                       (not (is-open ?drawer))
                       (not (covered ?drawer))
                       (forall (?lower - container) (imply (above ?drawer ?lower) (is-closed ?lower)))
                       (not (exists (?thing - thing) (blocks ?thing ?drawer))))
    :effect (and (is-open ?drawer) (not (is-closed ?drawer))))

  (:action close-drawer
    :parameters (?drawer - container)
    :precondition (and (hand-empty) (pullable ?drawer) (not (is-closed ?drawer)))
    :effect (and (is-closed ?drawer) (not (is-open ?drawer))))

  (:action turn-on
    :parameters (?appliance - item)
    :precondition (and (hand-empty) (has-knob ?appliance) (not (switched-on ?appliance)))
    :effect (and (switched-on ?appliance) (not (switched-off ?appliance)) (not (turned-back ?appliance))))

  ; A knob that is half a turn round looks off, so only turning it back to its stop makes sure.
  (:action turn-off
    :parameters (?appliance - item)
    :precondition (and (hand-empty) (has-knob ?appliance))
    :effect (and (switched-off ?appliance) (turned-back ?appliance) (not (switched-on ?appliance)))))
