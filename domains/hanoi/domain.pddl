; The Towers of Hanoi with a gripper. A disc rests on a peg or on a larger disc.
(define (domain hanoi)
  (:requirements :strips :typing)

  (:types support - object
          disc peg - support)

  (:predicates
    (fits-on ?disc - disc ?support - support) ; List every peg and every larger disc.
    (on ?disc - disc ?support - support)
    (clear ?support - support)
    (holding ?disc - disc)
    (hand-empty))

  (:action lift
    :parameters (?disc - disc ?support - support)
    :precondition (and (hand-empty)
                       (on ?disc ?support)
                       (clear ?disc))
    :effect (and (holding ?disc)
                 (clear ?support)
                 (not (hand-empty))
                 (not (on ?disc ?support))
                 (not (clear ?disc))))

  (:action lower
    :parameters (?disc - disc ?support - support)
    :precondition (and (holding ?disc)
                       (clear ?support)
                       (fits-on ?disc ?support))
    :effect (and (on ?disc ?support)
                 (clear ?disc)
                 (hand-empty)
                 (not (holding ?disc))
                 (not (clear ?support)))))
