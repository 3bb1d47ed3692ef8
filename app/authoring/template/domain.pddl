; A robot carries parcels between rooms. Replace this with your own task, a piece at a time, and after each run
;     planproof domain test FOLDER
(define (domain courier)
  ; The features of PDDL that this file uses. `planproof lint` names any that is missing.
  (:requirements :strips :typing)

  ; The kinds of object. Write `box envelope - parcel` for kinds of a kind.
  (:types room parcel)

  ; What can be true or false. Whatever a problem does not list in its :init is false.
  (:predicates
    (door ?from - room ?to - room)
    (robot-in ?room - room)
    (lies-in ?parcel - parcel ?room - room)
    (carrying ?parcel - parcel)
    (hands-free))

  ; An action can run where its precondition holds. Only what its effect names changes, so say what stops
  ; being true, too: without the (not ...), the robot would be in both rooms.
  (:action go
    :parameters (?from - room ?to - room)
    :precondition (and (robot-in ?from)
                       (door ?from ?to))
    :effect (and (robot-in ?to)
                 (not (robot-in ?from))))

  (:action take
    :parameters (?parcel - parcel ?room - room)
    :precondition (and (robot-in ?room)
                       (lies-in ?parcel ?room)
                       (hands-free))
    :effect (and (carrying ?parcel)
                 (not (lies-in ?parcel ?room))
                 (not (hands-free))))

  (:action leave
    :parameters (?parcel - parcel ?room - room)
    :precondition (and (robot-in ?room)
                       (carrying ?parcel))
    :effect (and (lies-in ?parcel ?room)
                 (hands-free)
                 (not (carrying ?parcel)))))
